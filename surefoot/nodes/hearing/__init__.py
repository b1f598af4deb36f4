"""What `perceive` does with each kind of event. A message begins in `listening`."""
