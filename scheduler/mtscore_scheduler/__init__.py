"""The mtscore command."""
