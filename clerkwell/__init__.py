"""What the front door, the workers and the toolbox share."""
