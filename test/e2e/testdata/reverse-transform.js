// An exec: transform that reverses each message, and dies on the message "die".
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const document = JSON.parse(line);
  if (document.message === 'die') process.exit(1);
  console.log(JSON.stringify({ ...document, message: [...document.message].reverse().join('') }));
});
