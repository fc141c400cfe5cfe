"""The HTTP API of `mtscore serve`. It needs the extra `serve`."""
