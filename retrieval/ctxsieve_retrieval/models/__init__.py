"""The static model, the transformer, and making one from the other."""
