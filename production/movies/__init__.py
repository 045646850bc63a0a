"""Pictures and a scene's sound as an MP4, and the gate that decodes it again. Films and playblasts share it."""
