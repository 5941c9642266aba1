"""The HTTP API: one Powertools router for each feature."""

from wakewhen.api.routes import access, apps, channels, credentials, destinations, sign_in, watches
from wakewhen.api.routes.public import add_public_routes
from wakewhen.api.routes.resolver import ApiResolver
from wakewhen.api.service import Service

FEATURES = (watches, channels, destinations, access, credentials, apps, sign_in)


def create_api(service: Service, threaded: bool = False) -> ApiResolver:
    """Set `threaded` when serving over ASGI, so that handlers do not block the event loop."""
    api = ApiResolver(service, threaded)
    for feature in FEATURES:
        api.include_router(feature.router)
    add_public_routes(api)
    return api
