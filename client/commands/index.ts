import { existsSync } from 'node:fs';
import type { Register } from '../command';

export const commands: Register[] =
  'init doctor fetch check run evaluate select adapt evolve draft fit list status pause resume retry cancel report show export rejudge worker'
    .split(' ')
    .filter((name) => existsSync(`${__dirname}/${name}.ts`) || existsSync(`${__dirname}/${name}.js`))
    .map((name) => (require(`./${name}`) as { register: Register }).register);
