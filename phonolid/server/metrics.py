"""The service's Prometheus metrics. No label holds anything that a client chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("phonolid_requests", "Finished HTTP requests.", ["route", "code"], registry=registry)
        self.latency = Histogram("phonolid_request_seconds", "Time to answer.", ["route"], registry=registry)
        self.connections = Gauge("phonolid_connections", "Uploads and live calls at work.", registry=registry)
        self.answers = Counter("phonolid_answers", "Final answers.", ["status", "language"], registry=registry)
        self.speech = Counter("phonolid_speech_seconds", "Speech in the final answers.", registry=registry)
