import { render } from 'preact';
import type { Content } from '../content';
import './style.css';

const { campaigns } = JSON.parse(document.getElementById('content')!.textContent) as Content;
const verdicts = campaigns.flatMap(({ experiments }) =>
  experiments.map((one) => (one.kind === 'fit' ? one : one.verdict)),
);

render(
  verdicts.map(({ sentence }) => <p>{sentence}</p>),
  document.getElementById('report')!,
);
