"""What retrying and generated HTTP clients send."""
from tests.system.http_test import BATCH, BOOMI, JIM, HttpTestCase


class ClientHabitsTest(HttpTestCase):
    def test_a_retry_with_if_match_any_gets_the_first_answer(self) -> None:
        self.call("PUT", JIM, {"name": "Jim"}, status=201)
        for method, body in (("PATCH", {"age": 1}), ("DELETE", None)):
            first, again = (self.call(method, JIM, body, If_Match="*", Idempotency_Key=method).json
                            for _ in range(2))
            self.assertEqual(first, again)
        self.call("DELETE", JIM, If_Match="*", status=412)

    def test_what_other_clients_send_is_understood(self) -> None:
        self.call("PATCH", f"{BATCH}/crm/a:x", {"name": "A"}, status=201,
                  Content_Type="application/merge-patch+json")
        self.call("GET", f"{BATCH}/crm:a/x", status=404)
        batch = '<batch src="crm"><customer><id>1</id><name>Zoë</name></customer></batch>'
        self.http.send("POST", BOOMI, batch.encode("latin-1"),
                       {"Content-Type": "text/xml; charset=ISO-8859-1"})
        self.assertEqual(self.call("GET", JIM).json["name"], "Zoë")
        self.assertEqual(self.http.send("HEAD", JIM).headers.get_all("Accept-Ranges"), ["none"])
