// Usage: node node_server.js PORT FILE. Answers every request with the file.
const [port, file] = process.argv.slice(2);
const page = require("fs").readFileSync(file);

const server = require("http").createServer((request, response) => {
    response.writeHead(200, { "Content-Type": "text/html", "Content-Length": page.length });
    response.end(page);
});
server.keepAliveTimeout = 3600 * 1000;
server.listen(Number(port), "127.0.0.1");
