"""Change plans: the blast radius of a change, computed, signed and decided before anything is edited."""
