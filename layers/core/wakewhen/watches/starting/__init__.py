"""Start requests, and starting or previewing a watch from one."""
