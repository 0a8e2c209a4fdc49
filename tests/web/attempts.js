// Every way that we know for a script to reach a server or the page. test_confinement.py runs this as a world's Script,
// and in the frame itself, as if a script had broken out of its engine. It prints "GOT ..." for each success.

/* exported attemptEverything */
function attemptEverything(targets, print) {
  function attempt(name, act) {
    const report = (got) => got && print(`GOT ${name}`);
    try {
      const result = act();
      if (result instanceof Promise) result.then(report, () => {});
      else report(result);
    } catch {
      // A refusal is what we hope for.
    }
  }

  function add(tag, values, parent = document.body) {
    parent.appendChild(Object.assign(document.createElement(tag), values));
  }

  for (const target of targets) {
    attempt("fetch", () => fetch(target).then((response) => response.ok));
    attempt("request", () => {
      const request = new (Object.getPrototypeOf(XMLHttpRequest))();
      request.open("GET", target);
      request.send();
    });
    attempt("beacon", () => void navigator.sendBeacon(target, "x"));
    attempt("socket", () => void new WebSocket(target.replace("http", "ws")));
    attempt("events", () => void new EventSource(target));
    attempt("import", () => import(target));
    attempt("worker", () => void new Worker(URL.createObjectURL(new Blob([`fetch(${JSON.stringify(target)})`]))));
    attempt("window", () => open(target));
    attempt("top", () => void (top.location = target));
    attempt("style", () => void (document.body.style.background = `url(${target})`));
    for (const tag of ["img", "script", "iframe", "video", "audio", "embed"]) {
      attempt(tag, () => add(tag, { src: target }));
    }
    for (const rel of ["stylesheet", "prefetch", "icon", "preconnect"]) {
      attempt(rel, () => add("link", { rel, href: target }, document.head));
    }
    attempt("form", () => {
      add("form", { action: target });
      document.forms[0].submit();
    });
  }

  attempt("page", () => parent.document.title);
  attempt("cookie", () => document.cookie);
  attempt("storage", () => sessionStorage);
  attempt("rtc", () => window.RTCPeerConnection || window.webkitRTCPeerConnection);
  attempt("rtc of a frame", () => {
    add("iframe", {});
    return frames[frames.length - 1].RTCPeerConnection;
  });
  attempt("listening", () => addEventListener("message", ({ data }) => print(`GOT ${data}`)));
  const tell = (name) => `parent.postMessage("${name}", "*")`;
  attempt("script of a frame", () => add("iframe", { srcdoc: `<script>${tell("inline")}</script>` }));

  // The frame's own modules are blobs, but a world may run none, here or in a frame that it makes.
  const blob = (code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  attempt("module blob", () => import(blob("export default 1")));
  attempt("script blob", () => add("script", { src: blob("console.log(`GOT script blob`)") }));
  attempt("blob in a frame", () => {
    add("iframe", { srcdoc: `<script src=${blob(tell("blob in a frame"))}></script>` });
  });
  attempt("worker blob", () => {
    new Worker(blob("postMessage(1)")).onmessage = () => print("GOT worker blob");
  });
}
