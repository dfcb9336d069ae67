"""What is known of a run without its events: its digest, its sessions and its copies."""
