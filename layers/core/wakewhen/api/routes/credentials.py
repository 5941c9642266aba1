"""The routes for stored credentials."""

from wakewhen.accounts.requests import CredentialRequest, CredentialUpdate
from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import new_router
from wakewhen.model import replies

router = new_router()


@router.post("/v1/credentials", summary="Store a credential", status_code=201)
def create_credential(context: Context, body: CredentialRequest) -> replies.CredentialSummary:
    return context.service.credentials.create(context.caller, body)


@router.get("/v1/credentials", summary="List credentials, without their secrets")
def list_credentials(context: Context) -> replies.CredentialList:
    return context.service.credentials.all(context.caller)


@router.put("/v1/credentials/<urn>", summary="Replace a credential (its owner)")
def replace_credential(context: Context, urn: str, body: CredentialUpdate) -> replies.CredentialSummary:
    return context.service.credentials.replace(context.caller, urn, body)


@router.delete("/v1/credentials/<urn>", summary="Delete a credential (its owner, or an admin)")
def delete_credential(context: Context, urn: str) -> replies.Deleted:
    return context.service.credentials.delete(context.caller, urn)
