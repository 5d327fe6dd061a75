"""Back ends: classifier scores and seconds of speech in, a calibrated log-likelihood for each class out."""
