"""A module for each resource. Each builds its router around one `Service`."""
