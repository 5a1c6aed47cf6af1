import { BlockList, isIP } from "node:net";

/**
 * Whether a name or an address, with no port, is this machine's loopback. No name but `localhost` is taken on
 * trust.
 */
export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  const family = isIP(address);
  if (family === 0) return host.toLowerCase() === "localhost";
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return loopback.check(address, family === 4 ? "ipv4" : "ipv6");
}
