"""Updates folded into events, and what is derived from them. No I/O and no clock."""
