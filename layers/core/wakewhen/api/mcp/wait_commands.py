"""Short forms of a start reply's shell commands, which save an agent tokens. /help has the long ones."""

from wakewhen.model.replies import Started

# A reply that was cut short is dropped whole, and asked for again.
_CURL = (
    'n=0;while r=$(curl -sgm99 "URL?after=$n")||r=;do case $r in '
    '[0-9m]*next*)printf %s "${r%next*}";n=${r##* };;stop*|*not_found*)echo "$r";break;;*)sleep 1;esac;done'
)


def with_short_commands(started: Started) -> Started:
    """Replace the reply's wait commands. Only `curl` reconnects: the other two exit when their connection ends."""
    url = started["url"]
    return {
        **started,
        "wait": {
            "curl": _CURL.replace("URL", url),
            "wget": f"wget -qO- {url}/stream",
            "powershell": f"curl.exe -sN {url}/stream",
        },
    }
