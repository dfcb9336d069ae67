"""Harbor's trajectories, in the Agent Trajectory Interchange Format (ATIF)."""
