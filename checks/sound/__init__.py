"""Sound: decode it, measure it as ITU-R BS.1770 does, and judge the figures against a target."""
