// Pipes stdin and stdout to a loopback port, where a test runs the relay. Usage: node pipe.mjs PORT
import net from "node:net";

process.stdin.pipe(net.connect(Number(process.argv[2]), "127.0.0.1")).pipe(process.stdout);
