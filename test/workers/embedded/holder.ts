/** A stand-in for a command: takes a claim or a lease, prints what it got, and stays until it is killed. */
import { readEnvironment } from '../../../config/environment';
import { claim } from '../../../workers/embedded/claim';
import { leaseServer } from '../../../workers/embedded/lease';

const environment = readEnvironment();
const held =
  process.argv[2] === 'claim'
    ? claim(environment.home, 'name').then(Boolean)
    : leaseServer(environment, {}).then(({ ports }) => ports.grpc);
void held.then((result) => console.log(JSON.stringify(result)));
process.stdin.resume();
