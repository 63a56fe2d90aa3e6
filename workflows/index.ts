export { batch } from './batch';
export { campaign } from './campaign';
export { baseline, chain } from './chain';
export { fit } from './fit';
export { lane } from './lane';
export { pair } from './pair';
export { retry } from './retry';
