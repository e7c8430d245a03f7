import { formatEnum } from '../format.ts';

interface VendorSwitchProps<Option extends string> {
  options: readonly Option[];
  selected: Option;
  onSelect: (option: Option) => void;
}

export function VendorSwitch<Option extends string>({
  options,
  selected,
  onSelect,
}: VendorSwitchProps<Option>) {
  return (
    <div class="vendor-switch" role="group" aria-label="Whose failures to show">
      {options.map((option) => (
        <button
          key={option}
          class="quiet"
          aria-pressed={option === selected}
          onClick={() => onSelect(option)}
        >
          {formatEnum(option)}
        </button>
      ))}
    </div>
  );
}
