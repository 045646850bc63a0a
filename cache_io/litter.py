"""The test for litter. It lies in `checks`, where `scene` can reach it too."""

from ..checks.litter import is_litter as is_litter
