"""The read-only server: the page, JSON routes and the socket."""
