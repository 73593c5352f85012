"""Runs a verification through the generated client. It prints the request's ID, and then reads the code."""
import os

from postproof import ApiError, AttemptsSearch, Client, Proof, VerificationRequest

client = Client(auth={"bearer": os.environ["POSTPROOF_API_KEY"]})
request = VerificationRequest(email=os.environ["EMAIL"], user_id=42, metadata={"plan": "team"})
request_id = client.request_verification(request).request_id
assert client.get_verification(request_id).status == "pending"
print(request_id, flush=True)

confirmed = client.confirm_verification(Proof(request_id=request_id, code=input()))
assert (confirmed.status, confirmed.user_id, confirmed.metadata) == ("verified", "42", {"plan": "team"})
assert client.get_user("42").email == request.email
[attempt] = client.search_attempts(AttemptsSearch(user_id=42)).attempts
assert "token.consumed" in [event.type_ for event in attempt.events]

try:
    client.request_verification(VerificationRequest(email="no address"))
    raise AssertionError("A bad address was accepted.")
except ApiError as refusal:
    assert (refusal.status, refusal.body["code"]) == (422, "invalid_input")
