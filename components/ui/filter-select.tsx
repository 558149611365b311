import { Select } from "./input";

interface FilterSelectProps<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: string }[];
  onChange: (value: Value) => void;
}

export function FilterSelect<Value extends string | number>({
  label,
  value,
  options,
  onChange,
}: FilterSelectProps<Value>) {
  // A link can name something that is gone, and the filter must still show what it applies.
  const shown = options.some((option) => option.value === value)
    ? options
    : [...options, { value, label: String(value) }];
  return (
    <Select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(shown[event.target.selectedIndex]?.value ?? value)}
      className="max-sm:flex-1 max-sm:basis-36 sm:max-w-44"
    >
      {shown.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </Select>
  );
}
