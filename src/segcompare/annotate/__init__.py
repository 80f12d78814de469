"""What a comparison's changes mean for genes, and how its states or boundaries lie towards other features."""
