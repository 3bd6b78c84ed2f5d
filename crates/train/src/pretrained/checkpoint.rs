//! Converts the tensors of a Hugging Face checkpoint to Sortal's names and layout.

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use sortal::format::{EncoderConfig, Weights};
use sortal::math::Matrix;
use sortal::nn::{EncoderLayerSpec, EncoderSpec, LayerSpec, MaskedLmSpec};

use super::architecture::Architecture;
use crate::error::PretrainedError;

type Result<T> = std::result::Result<T, PretrainedError>;

pub(super) struct Checkpoint<'a> {
    tensors: SafeTensors<'a>,
    architecture: Architecture,
}

impl<'a> Checkpoint<'a> {
    /// Parses the contents of a `model.safetensors`.
    pub(super) fn from_bytes(bytes: &'a [u8], architecture: Architecture) -> Result<Self> {
        let tensors = SafeTensors::deserialize(bytes).map_err(PretrainedError::InvalidSafetensors)?;
        Ok(Self { tensors, architecture })
    }

    /// Returns the weights of the encoder, and of the masked-LM head if the checkpoint has one.
    ///
    /// `position_offset` is the position ID of a sequence's first token.
    pub(super) fn convert_weights(
        &self,
        config: &EncoderConfig,
        position_offset: usize,
    ) -> Result<Weights<'static>> {
        let mut weights = Weights::default();
        self.convert_embeddings(&mut weights, &EncoderSpec::new(config), position_offset)?;
        for layer_index in 0..config.num_layers {
            self.convert_encoder_layer(
                &mut weights,
                &EncoderLayerSpec::new(config, layer_index),
                layer_index,
            )?;
        }
        self.convert_masked_lm_head(&mut weights, &MaskedLmSpec::new(config))?;
        Ok(weights)
    }

    fn convert_embeddings(
        &self,
        weights: &mut Weights,
        spec: &EncoderSpec,
        position_offset: usize,
    ) -> Result<()> {
        let token_embeddings = self.read_matrix("embeddings.word_embeddings.weight")?;
        let hidden_size = token_embeddings.column_count();
        weights.insert(&spec.token_embeddings.name, token_embeddings);

        let all_positions = self.read_matrix("embeddings.position_embeddings.weight")?;
        let position_rows =
            all_positions.chunks(hidden_size).skip(position_offset).take(EncoderConfig::MAX_POSITIONS);
        let mut positions: Vec<f32> = position_rows.flatten().copied().collect();
        // Every token has token type 0, so that embedding is folded into the position embeddings.
        if let Ok(token_types) = self.read_matrix("embeddings.token_type_embeddings.weight") {
            for (value, token_type_value) in
                positions.iter_mut().zip(token_types.iter().take(hidden_size).cycle())
            {
                *value += token_type_value;
            }
        }
        weights.insert(&spec.position_embeddings.name, Matrix::new(positions, hidden_size));
        self.convert_layer(weights, &spec.embedding_norm, &["embeddings.LayerNorm"])
    }

    fn convert_encoder_layer(
        &self,
        weights: &mut Weights,
        spec: &EncoderLayerSpec,
        layer_index: usize,
    ) -> Result<()> {
        let architecture = &self.architecture;
        let qualify_name =
            |module_name: &str| format!("{}.{layer_index}.{module_name}", architecture.layer_prefix);
        self.convert_layer(weights, &spec.qkv, &architecture.qkv.map(qualify_name))?;
        for (layer_spec, module_name) in [
            (&spec.attention_output, architecture.attention_output),
            (&spec.attention_norm, architecture.attention_norm),
            (&spec.ffn_up, architecture.ffn_up),
            (&spec.ffn_down, architecture.ffn_down),
            (&spec.output_norm, architecture.output_norm),
        ] {
            self.convert_layer(weights, layer_spec, &[qualify_name(module_name)])?;
        }
        Ok(())
    }

    fn convert_masked_lm_head(&self, weights: &mut Weights, spec: &MaskedLmSpec) -> Result<()> {
        let Ok(output_bias) = self.read_matrix(self.architecture.masked_lm_bias) else { return Ok(()) };
        weights.insert(&spec.output_bias.name, output_bias);
        self.convert_layer(weights, &spec.dense, &[self.architecture.masked_lm_dense])?;
        self.convert_layer(weights, &spec.norm, &[self.architecture.masked_lm_norm])
    }

    /// Copies a module's weight and bias. Several modules are concatenated along the output dimension.
    fn convert_layer(
        &self,
        weights: &mut Weights,
        spec: &LayerSpec,
        module_names: &[impl AsRef<str>],
    ) -> Result<()> {
        let read_matrices = |suffix: &str| -> Result<Vec<Matrix>> {
            module_names.iter().map(|name| self.read_matrix(&format!("{}.{suffix}", name.as_ref()))).collect()
        };
        let concatenate_values =
            |matrices: &[Matrix]| matrices.iter().map(Matrix::values).collect::<Vec<_>>().concat();
        let module_weights = read_matrices("weight")?;
        let weight = Matrix::new(concatenate_values(&module_weights), module_weights[0].column_count());
        spec.insert_into(weights, weight, concatenate_values(&read_matrices("bias")?));
        Ok(())
    }

    /// Reads a tensor as f32, with its last dimension as the columns.
    ///
    /// The tensor may also be stored with the model prefix, or with the legacy layer norm names `gamma` and `beta`.
    fn read_matrix(&self, name: &str) -> Result<Matrix> {
        let legacy_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let view = [name, &legacy_name]
            .into_iter()
            .flat_map(|name| [name.to_owned(), format!("{}.{name}", self.architecture.model_prefix)])
            .find_map(|name| self.tensors.tensor(&name).ok())
            .filter(|view| !view.data().is_empty())
            .ok_or_else(|| PretrainedError::MissingTensor(name.into()))?;
        let read_u16_values = || bytemuck::pod_collect_to_vec::<u8, u16>(view.data()).into_iter();
        let values = match view.dtype() {
            Dtype::F32 => bytemuck::pod_collect_to_vec(view.data()),
            Dtype::F16 => read_u16_values().map(|bits| f16::from_bits(bits).to_f32()).collect(),
            Dtype::BF16 => read_u16_values().map(|bits| bf16::from_bits(bits).to_f32()).collect(),
            dtype => return Err(PretrainedError::UnsupportedDtype { name: name.into(), dtype }),
        };
        Ok(Matrix::new(values, view.shape().last().copied().unwrap_or(1)))
    }
}
