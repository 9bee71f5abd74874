// Calls to the server.

const given = new URLSearchParams(location.hash.slice(1));
if (given.has("token")) {
  // The tabs of this host and port share the token; the address bar and the history do not keep it.
  localStorage.setItem("token", given.get("token"));
  given.delete("token");
  history.replaceState(null, "", location.pathname + (given.size ? `#${given}` : ""));
}

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export async function call(verb, args = {}) {
  const response = await fetch("api/call", {
    method: "POST",
    headers: {
      Authorization: `Bearer ${localStorage.getItem("token")}`,
      "Content-Type": "application/json",
    },
    body: JSON.stringify({ verb, args }),
  }).catch(() => {
    throw new Refusal({
      code: "io",
      message: "vaultkit ui has stopped. Start it again, and open its new address.",
    });
  });
  if (response.status >= 500) {
    throw new Refusal({
      code: "io",
      message: `${verb} failed. The terminal that runs vaultkit ui says why.`,
    });
  }
  const { ok, result, error } = await response.json();
  if (!ok) throw new Refusal(error);
  return result;
}

// However often the result is called while `load` runs, it runs once more: a dragged slider queues nothing.
export function coalesced(load) {
  let running = null;
  let again = false;
  return () => {
    again = true;
    running ??= (async () => {
      try {
        while (again) {
          again = false;
          await load();
        }
      } finally {
        running = null;
      }
    })();
    return running;
  };
}
