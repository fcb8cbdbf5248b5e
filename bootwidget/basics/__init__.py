"""Small pieces that every layer uses: arrays, argument checks, seeds and wording."""
