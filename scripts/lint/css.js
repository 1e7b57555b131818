// Usage: node scripts/lint/css.js FILE...
// Reports syntax errors, unknown properties and values that do not fit theirs.
/* eslint-env node */
const fs = require('fs');
const css = require('css-tree');

function report(file, line, message) {
  console.log(`${file}:${line}: ${message.split('\n')[0]}`);
  process.exitCode = 1;
}

// css-tree cannot tell what these stand for.
function isComputed(value) {
  const names = ['var', 'env', 'min', 'max', 'clamp', 'color-mix'];
  return css.find(
      value, (node) => node.type === 'Function' && names.includes(node.name));
}

function objection({property, value}, atRule) {
  if (property.startsWith('--')) return null;
  if (atRule?.name === 'font-face') {
    return css.lexer.matchAtruleDescriptor(atRule.name, property, value).error;
  }
  if (isComputed(value)) return css.lexer.checkPropertyName(property);
  return css.lexer.matchProperty(property, value).error;
}

for (const file of process.argv.slice(2)) {
  const sheet = css.parse(fs.readFileSync(file, 'utf8'), {
    positions: true,
    onParseError: (error) => report(file, error.line, error.message),
  });
  css.walk(sheet, {
    visit: 'Declaration',
    enter(declaration) {
      const error = objection(declaration, this.atrule);
      if (!error) return;
      const message = `${declaration.property}: ${error.message}`;
      report(file, declaration.loc.start.line, message);
    },
  });
}
