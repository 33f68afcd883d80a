// Node loads this first inside the sandbox, where Unix sockets are blocked. tsx opens one to relay
// signals, and gives up if it cannot, although it runs well without.
if (/[/]tsx([/]dist[/]cli[.]mjs)?$/.test(process.argv[1])) {
  require("net").Server.prototype.listen = function (path, ready) {
    process.nextTick(ready);
    return this;
  };
}
