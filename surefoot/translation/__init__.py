"""Languages with no pack: the reviewer's model tells them apart, and translates into them."""
