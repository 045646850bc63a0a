"""The gate as a step of a studio's publish. `plugins/` is the folder that a pyblish host loads."""
