"""The paths by which programs import the cast. It lives in `stagecheck.cast`."""
