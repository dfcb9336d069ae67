"""A read-only Model Context Protocol server, through which an agent asks about past runs."""
