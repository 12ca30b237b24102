"""Skills. `files` needs no repository, and loads no git library."""
