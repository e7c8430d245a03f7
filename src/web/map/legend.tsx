const EDGE_KINDS = { 'on-path': 'As intended', 'off-path': 'Off path', untaken: 'Never taken' };

export const Legend = () => (
  <ul class="hint map-legend" aria-label="Legend">
    {Object.entries(EDGE_KINDS).map(([kind, name]) => (
      <li key={kind} class={kind}>
        {name}
      </li>
    ))}
  </ul>
);
