// A WebSocket client for tests. It prints one line for each event, and leaves after `count` frames.
// Its one argument is JSON: {url, protocols, send: [{text} or {hex}], count, tls: {ca, cert, key}}.
const WebSocket = require('ws');

const { url, protocols, send, count, tls } = JSON.parse(process.argv[2]);
const socket = new WebSocket(url, protocols ?? [], tls ?? {});
let received = 0;

socket.on('open', () => {
  console.log(`open ${socket.protocol}`.trim());
  for (const { text, hex } of send ?? []) socket.send(text ?? Buffer.from(hex, 'hex'));
});
socket.on('message', (data, isBinary) => {
  console.log(isBinary ? `binary ${data.toString('hex')}` : `text ${data}`);
  if (++received === count) socket.close(1000);
});
socket.on('error', (error) => console.log(`error ${error.message}`));
socket.on('close', (code, reason) => console.log(`close ${code} ${reason}`.trim()));
