"""The Hub Space: `page` lays it out, and `try_it` and `score_file` fill its two working tabs."""
