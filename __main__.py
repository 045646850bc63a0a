"""`python -m stagecheck`."""

from .cli import main

raise SystemExit(main())
