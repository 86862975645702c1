"""What the same work costs through each way into Firmloop, and on large inputs."""
