"""One safe file to share. Every format is made from one redacted trace, never from the source."""
