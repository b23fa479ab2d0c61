"""A `Universe` as text, as a still picture or as a film. Pillow and PyAV are imported on use."""
