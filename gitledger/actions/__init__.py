"""Each workflow, once. An action returns data and prints nothing, so that any front end can call it."""
