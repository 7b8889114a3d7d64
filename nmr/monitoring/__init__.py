"""What an operator sees: the status page, the health check and the metrics. docs/operating.md describes them."""
