"""The commands that wait for a watch from a shell. Each prints every line once, reconnects, and exits at the end."""

from wakewhen.model.replies import WaitCommands

# `read` drops a line that a broken connection cut short, and the cursor moves only past lines that were printed.
# Of curl's or wget's own messages only a 404 is kept, since any other could be read as the rest of a cut line.
_SHELL = (
    '(n=0; while n=$({{ {fetch} "{url}/stream?after=$n" 2>&1 >&4 | grep "{gone} 404"; }} 4>&1 | '
    '{{ while IFS= read -r l; do case $l in ([0-9]*) printf "%s\\n" "$l" >&3; n=${{l%% *}};; (next*) n=${{l#* }};; '
    '(stopped:*|*404*) printf "%s\\n" "$l" >&3; exit 1;; esac; done; echo $n; }}); do sleep 1; done) 3>&1'
)
_POWERSHELL = (
    '$n=0; while($true){{ try{{ $r=Invoke-WebRequest -UseBasicParsing "{url}?after=$n" -TimeoutSec 90 }} '
    "catch{{ if([int]$_.Exception.Response.StatusCode -in 404,410){{ $_.ErrorDetails.Message; break }}; "
    "Start-Sleep 1; continue }}; if($r.StatusCode -eq 200){{ $r.Content.Split([char]10) | "
    "%{{ if($_ -match '^next (\\d+)'){{ $n=$Matches[1] }} elseif($_){{ $_ }} }} }} }}"
)


def wait_commands(url: str) -> WaitCommands:
    return {
        "curl": _SHELL.format(fetch="curl -fsSNg", url=url, gone="error:"),
        "wget": _SHELL.format(fetch="wget -qSO- -t1 -T60", url=url, gone="HTTP/[0-9.]*"),
        "powershell": _POWERSHELL.format(url=url),
    }
