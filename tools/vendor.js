// Rebuilds static/vendor from the versions in package-lock.json: `npm ci && npm run vendor`.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const BUNDLES = {
  "socket-io": 'export { io } from "socket.io-client";\n',
  d3: [
    'export { hierarchy, tree } from "d3-hierarchy";',
    'export { select } from "d3-selection";',
    'export { zoom, zoomIdentity, zoomTransform } from "d3-zoom";\n',
  ].join("\n"),
};

for (const [name, contents] of Object.entries(BUNDLES)) {
  const { metafile } = await build({
    stdin: { contents, resolveDir: "." },
    outfile: `static/vendor/${name}.js`,
    bundle: true,
    format: "esm",
    minify: true,
    metafile: true,
    banner: { js: `/* The licences are in ${name}.LICENSE.txt */` },
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (input) => input.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const licences = [...new Set(packages)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
  });
  writeFileSync(`static/vendor/${name}.LICENSE.txt`, licences.join("\n\n"));
  writeFileSync(`static/vendor/${name}.d.ts`, contents);
}
