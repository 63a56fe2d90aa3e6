// To install a git URL globally, npm prepares its temporary clone with --global still set. The clone gets no
// dependencies, and takes the place of the folder that npm is filling, so the install cannot come out whole.
if (process.env.npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) {
  const url = process.env._PACOTE_NO_PREPARE_.split('\n').at(-1);
  console.error(
    'npm cannot build a package from a git URL while it installs globally. Have it pack first:\n\n' +
      `  npm install --global "$(npm pack --silent ${url})"\n`,
  );
  process.exitCode = 1;
}
