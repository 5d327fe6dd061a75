"""The service: HTTP and WebSocket, with one page."""
