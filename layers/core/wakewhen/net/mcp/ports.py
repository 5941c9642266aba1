"""What use cases ask of apps. Importing this loads no MCP library."""

from wakewhen.net.ports import Apps, AppSession, AppTool

__all__ = ["AppSession", "AppTool", "Apps"]
